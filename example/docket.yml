# An example workspace that runs offline. The project, and every record in
# feeds/, is made up.
project:
  name: toolgate

watch:
  # toolgate checks the arguments of an agent's tool calls, so a CVE is in its
  # scope when the dangerous value travels in one.
  profile: tool-arguments
  keywords: [mcp, model context protocol, ai agent]
  feeds: [feeds/nvd.json, feeds/osv.jsonl, feeds/kev.json, feeds/epss.csv]
  limit: 5
