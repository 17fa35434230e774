package secret

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// expectSecrets checks the values that are found in each variable of a file in dir.
func expectSecrets(t *testing.T, finder Finder, dir string, wanted map[string][]string) {
	t.Helper()
	for variable, want := range wanted {
		var got []string
		for _, secret := range finder.Find([]Variable{{Text: variable, Dir: dir}}) {
			got = append(got, secret.Value)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", variable, got, want)
		}
	}
}

func TestWhichVariablesAreSecrets(t *testing.T) {
	finder := Finder{Names: Names{Secret: []string{"HOUSE_*"}, Public: []string{"MAP_API_KEY"}, Unset: []string{"AWS_*"}}}
	expectSecrets(t, finder, "", map[string][]string{
		"GITHUB_TOKEN=" + token:                  {token},
		"GITHUB_TOKEN_WORK=" + token:             {token},
		"npm_config__authToken=" + token:         {token},
		"AWS_SECRET_ACCESS_KEY=/" + token:        {"/" + token},
		"PGPASSWORD=hunter2":                     {"hunter2"},
		"STRIPE_KEY= " + token + "\r":            {token},
		"DB_PASS=xkqzjvmwplrt":                   {"xkqzjvmwplrt"},
		"DB_PASSWORD=correct-horse-battery":      {"correct-horse-battery"},
		"DB=postgres://app:p%40ss9x@db:5432/app": {"p%40ss9x", "p@ss9x"},
		"DB=redis://:a/b#c@d9z@cache":            {"a/b#c@d9z"},
		"HOUSE_WORD=sesame":                      {"sesame"},

		"DB_PASSWORD=postgres":                     nil,
		"DB_PASSWORD=Change-me":                    nil,
		"DB=postgres://postgres:postgres@db/app":   nil,
		"MIRROR=http://mirror:8080/@scope/pkg@1.2": nil,
		"TOKEN_TTL=86400000":                       nil,
		"TOKEN_URL=https://id.example/oauth2":      nil,
		"SECRETS_DIR=" + t.TempDir():               nil,
		"PWD=/no/such/folder9":                     nil,
		"SSH_PUBLIC_KEY=" + token:                  nil,
		"MAP_API_KEY=" + token:                     nil,
		"BUILD_ID=" + token:                        nil,
		"API_TOKEN=":                               nil,

		"STRIPE_KEY_LIVE=" + token:                             {token},
		"DB_PASS_PROD=Summer-2031":                             {"Summer-2031"},
		"VAULT_SECRET_ID=1f0e7c52-9a3b-4d68-b1c4-7e2a90d35f86": {"1f0e7c52-9a3b-4d68-b1c4-7e2a90d35f86"},
		"CHAT_WEBHOOK_URL=https://chat.example/" + token:       {"https://chat.example/" + token},
		"AWS_ACCESS_KEY_ID=" + token:                           {token},
		"DB_PASSWORD=${OTHER:-hunter2}":                        {"hunter2"},
		"DB_PASSWORD=$uper-S3cret":                             {"$uper-S3cret"},
		"SECRET_KEY=$(k9^x!2=m)":                               {"$(k9^x!2=m)"},

		"CACHE_KEY_PREFIX=shop:v2":                     nil,
		"CHAT_WEBHOOK_URL=http://localhost:3000/hook":  nil,
		"AWS_REGION=ap-southeast-2":                    nil,
		"PASSWORD_RESET_URL=https://app.example/reset": nil,
		"DB_SECRET_NAME=prod/database/main":            nil,
		"HOUSE_WORD=${OTHER_WORD}":                     nil,
		"DB_PASSWORD=$PGPASSWORD":                      nil,
		"API_TOKEN=$OTHER_TOKEN":                       nil,
		"API_TOKEN=$(pass show api)":                   nil,
		"API_TOKEN=<your token here>":                  nil,
		"API_TOKEN={{ vault_token }}":                  nil,
		"SIGNING_KEY=$PWD/keys/signing":                nil,
	})
}

func TestSecretsInsideAValue(t *testing.T) {
	expectSecrets(t, Finder{}, "", map[string][]string{
		"A=https://" + token + "@git.example/a.git":               {token},
		"A=https://" + token + ":x-oauth-basic@git.example":       {token},
		"A=postgres://app:hunter2@db/app?by=jo@example.com":       {"hunter2", "hunter2@db/app?by=jo"},
		"A=postgres://app:p@ss/w0rd@db/app":                       {"p@ss/w0rd"},
		"A=smtp://jo@example.com:hunter2@mail:587":                {"hunter2"},
		"A=mysql://app:hunter2@tcp(db:3306)/app":                  {"hunter2"},
		"A=amqp://a:hunter2@one;amqp://b:hunter3@two":             {"hunter2", "hunter3"},
		"A=postgres://${DB_USER:-app}:${DB_PASSWORD:-hunter2}@db": {"hunter2"},
		"A=postgres://db/app?password=p%40ss;9x&ssl=true":         {"p%40ss;9x", "p@ss;9x"},
		"A=https://blob.example/a?sv=2031-01-01&sig=" + token:     {token},
		"A=https://api.example/?api-key=hunter2#top":              {"hunter2"},
		"A=Server=db; Password = two &words9;User Id=app":         {"two &words9"},
		"A=Driver={SQL};Pwd={a;b9x-7};":                           {"a;b9x-7"},
		"A=AccountName=app;AccountKey=" + token + "==":            {token + "=="},
		"A=cache:6380,password=hunter2=,ssl=True":                 {"hunter2="},
		"A=host=db password=hunter2 dbname=app":                   {"hunter2"},
		"A=-Xmx1g -Ddb.password='hunter 2' -Da=b":                 {"hunter 2"},

		`A={"url":"http://db:8080","by":"jo@example.com"}`: nil,
		"A=https://BigDataTeamOne@git/BigDataTeamOne/a":    nil,
		"A=ssh://git@git.example/a.git":                    nil,
		"A=https://firstname.lastname@git.example":         nil,
		"A=postgres://app:${DB_PASSWORD}@db/app":           nil,
		"A=Server=db;Password=${DB_PASSWORD};":             nil,
		"A=https://shop.example/?sortKey=created_at_desc":  nil,
	})
}

func TestThePathOfAFileIsNoSecret(t *testing.T) {
	finder := Finder{Workspace: t.TempDir(), Home: t.TempDir()}
	dir := t.TempDir()
	for _, path := range []string{
		filepath.Join(finder.Workspace, "app-4f9a1c2b7e.json"), filepath.Join(finder.Workspace, token),
		filepath.Join(finder.Home, "id_ed25519"), filepath.Join(dir, "tls.key"),
	} {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	expectSecrets(t, finder, dir, map[string][]string{
		"CREDENTIALS=app-4f9a1c2b7e.json": nil,
		"SSH_KEY=~/id_ed25519":            nil,
		"TLS_KEY=./tls.key":               nil,
		"TLS_KEY=./other.key":             {"./other.key"},
		"API_TOKEN=" + token:              {token},
	})
}

func TestTheValueOfAnExampleIsNoSecret(t *testing.T) {
	finder := Finder{
		Names:    Names{Secret: []string{"LISTED"}},
		Examples: []Variable{{Text: "DB_PASSWORD=password123"}, {Text: "API_TOKEN=" + token}},
	}
	expectSecrets(t, finder, "", map[string][]string{
		"DB_PASSWORD=password123":          nil,
		"DB=postgres://app:password123@db": nil,
		"LISTED=password123":               {"password123"},
		"API_TOKEN=" + token:               {token},
	})
}

func TestANarrowedPatternMatchesOnlyNamesOfSecrets(t *testing.T) {
	names := []string{"AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_PROFILE", "GH_PAT", "PATH", "PWD", "HTTPS_PROXY"}
	for pattern, want := range map[string]string{
		"*":            "AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN GH_PAT",
		"AWS_*":        "AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN",
		"*TOKEN*":      "AWS_SESSION_TOKEN",
		"GH_PAT":       "GH_PAT",
		"PAT*":         "",
		"HTTPS_PROXY":  "",
		"[SECRETP]ATH": "",
	} {
		got := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !matchesAny(NarrowPattern(pattern), name) })
		if strings.Join(got, " ") != want {
			t.Errorf("%q matches %q, want %q", pattern, got, want)
		}
	}
}
