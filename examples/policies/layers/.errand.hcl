# A team's file, committed at the top of its repository. The deny and ask rules,
# `secret` and `read_only` hold in every clone at once, and the rest after `errand trust`.

policy {
  deny "deploys go through CI" {
    run    = ["./scripts/deploy *", "terraform {apply,destroy} *"]
    reason = "Open a pull request; merging it deploys."
  }

  deny "customer data" {
    read = ["fixtures/production/**"]
  }

  ask "applied migrations" {
    write = ["db/migrations/**"]
  }

  allow "our tasks" {
    run     = ["./scripts/{lint,test} *"]
    connect = ["localhost:5432"]
  }

  test "tasks run unasked" {
    command = "./scripts/test --fast"
    expect  = "allow"
  }

  test "nothing is deployed" {
    command = "./scripts/test && ./scripts/deploy production"
    expect  = "deny"
  }
}

environment {
  set    = { APP_ENV = "test" }
  secret = ["LICENSE_KEY"]
}

sandbox {
  read_only = [".github/workflows"]
}
