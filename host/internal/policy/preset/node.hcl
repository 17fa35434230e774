# Building, testing and checking JavaScript and TypeScript. A script runs the workspace's own code.

allow "node: scripts" {
  run = [
    "{npm,pnpm,yarn,bun} run {,*:}{build,test,lint,check,type,tsc,format,fmt,prettier,compile,verify,validate,coverage,e2e,bench,gen,codegen}* *",
    "{pnpm,yarn,bun} {,*:}{build,test,lint,check,type,format,fmt,compile,verify,validate,coverage,e2e,bench,gen,codegen}* *",
    "npm run {-s,--silent,--if-present} {build,test,lint,check,type,format}* *",
    "{npm,pnpm,bun} run {-r,--workspaces,--workspace=*,--filter=*} {build,test,lint,check,type,format}* *",
    "{npm,pnpm,bun} run {-w,--workspace,-F,--filter} ?* {build,test,lint,check,type,format}* *",
    "yarn workspace ?* run {build,test,lint,check,type,format}* *",
    "yarn workspace ?* {build,test,lint,check,type,format}* *",
    "{npm,pnpm,yarn,bun} {test,t,ls,list,why,explain,root,prefix,--version,-v} *",
    "{npm,pnpm,yarn,bun} run",
    "{npm,pnpm} {outdated,view,info,audit} *",
    "npm pkg get *",
    "npm pack --dry-run",
    "npm init {-y,--yes}",
    "node {--test,--check,-c} *",
    "tsx --test *",
  ]
  except = ["{npm,pnpm} audit * {fix,--fix*} *"]
}

# The command that a launcher starts needs a rule of its own.
allow "node: launchers" {
  run = ["{npx,bunx,corepack}", "{npm,pnpm,yarn} exec", "bun x"]
}

allow "node: tools" {
  run = [
    "{,node_modules/.bin/,./node_modules/.bin/}{tsc,vue-tsc,jest,vitest,mocha,eslint,prettier,biome} *",
    "{npx,bunx,pnpm,yarn} {tsc,vue-tsc,jest,vitest,mocha,eslint,prettier} *",
    "{pnpm,yarn} biome *", # npx would download another package of that name
    "playwright test *",
    "{npx,bunx,pnpm,yarn} playwright test *",
    "{vite,next,astro,nuxt,turbo,nx} {build,lint,check,test,typecheck} *",
    "{npx,bunx,pnpm,yarn} {vite,next,astro,nuxt,turbo,nx} {build,lint,check,test,typecheck} *",
    "turbo run {build,test,lint,check,type,format}* *",
    "deno {test,lint,fmt,check} *",
    "typescript-language-server --stdio",
  ]
}

allow "node: sources of dependencies" {
  read = [
    "{/usr,/usr/local,/opt/homebrew}/lib/node_modules/**",
    "~/.nvm/versions/node/*/lib/node_modules/**",
    "~/.bun/install/cache/**",
    "/**/node_modules/typescript/lib/lib*.d.ts", # the built-in types, wherever it is installed
  ]
}

ask "node: publishing" {
  run = [
    "{npm,pnpm,yarn,bun,deno,npx,pnpx,bunx,turbo,nx} * {publish,unpublish,deploy,release,semantic-release,release-it}{,[:@-]*} *",
    "{npm,pnpm,yarn,bun,turbo,nx} * {push,upload,{,[!-]*[:_-]}{ship,gh-pages,ghpages}{,[:_-]*},[!-]*[:_-]{publish,deploy,release,push}{,[:_-]*},[!-]*:upload{,[:_-]*},*[a-z]{Publish,Deploy,AndRelease,AndPush,AndUpload}*} *",
    "npx {turbo,nx} * [!-]*[:_-]{publish,deploy,release,push}{,[:_-]*} *",
    "node --run {*{publish,deploy,release,gh-pages}*,ship} *",
    "{npm,pnpm} {pu,pub,publ,publi,publis,deprecate,dist-tag,dist-tags,owner,access} *",
    "{lerna,changeset,vsce,ovsx,jsr,wrangler,netlify,firebase,serverless,cdk} * {publish,deploy} *",
    "lerna version *",
    "{semantic-release,release-it,np,gh-pages,vercel} *",
    "{npx,pnpx,bunx} {np,gh-pages,vercel}{,@*} *",
  ]
  except = [
    "{npm,pnpm,yarn,bun} {test,t,install,i,add,update,upgrade,remove,uninstall,view,info,ls,why} *",
    "{npm,pnpm,yarn,bun} run test *",
    "{npx,bunx,pnpm,yarn} {vitest,jest,mocha,playwright,eslint,prettier} *",
    "{npm,pnpm,yarn,bun} run {build,check,test}[:_-]release",
    "{npm,pnpm,yarn,bun} run build -- {--mode,--configuration,--variant} release",
    "{npx,pnpm,yarn,bun} {run,vite} build {--mode,--configuration,--variant} release",
    "{pnpm,yarn} build {--mode,--configuration,--variant} release",
  ]
  reason = "It publishes a package or a site."
}

allow "node: registries" {
  registries = [
    "npm config get registry --logs-max=0 --no-update-notifier",
    "grep -E '^@[^=]*:registry *=' ~/.npmrc",
    "yarn config get registry",
  ]
}

sandbox {
  # It names the mirror, if there is one.
  visible_unless_secret = ["~/.npmrc"]

  cache "npm" {
    writable = ["~/.npm", "$npm_config_cache", "{~/.cache,$XDG_CACHE_HOME}/{node,node-gyp,typescript}"]
  }
  cache "pnpm" {
    writable = ["{~/.local/share,$XDG_DATA_HOME}/pnpm/store", "{~/.cache,$XDG_CACHE_HOME}/pnpm"]
  }
  cache "yarn" {
    writable = ["~/.yarn/berry", "{~/.cache,$XDG_CACHE_HOME}/yarn"]
  }
  cache "bun" {
    writable = ["~/.bun/install/cache"]
  }
}
