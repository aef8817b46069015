# The settings of docket.service, which reads them when it starts.
# /usr/share/doc/docket/docs/configuration.md has every key.
# Secrets go in secrets.env.

# project: {name: gateway, repo: acme/gateway}
# watch:
#   keywords: [gateway]
#   feeds: [nvd, kev, epss]

serve:
  listen: 127.0.0.1:8742
