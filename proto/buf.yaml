version: v2
lint:
  use: [STANDARD]
  except:
    - SERVICE_SUFFIX # errand.v1.Host reads better than errand.v1.HostService
breaking:
  use: [FILE]
