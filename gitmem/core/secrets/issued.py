"""Credentials that their issuer gives a shape of their own, which needs no word around it."""

import re
from collections.abc import Iterator

# Kind, clues in lower case, and the shape that the issuer gives its keys.
_FORMATS = (
    (
        "a private key",
        "-----begin",
        r"-----BEGIN[A-Z0-9 ]{0,30} PRIVATE KEY[A-Z ]{0,6}-----[\s\S]{0,200}?[A-Za-z0-9+/]{16}",
    ),
    ("a private key", "age-secret-key", r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    ("an AWS access key", "akia asia", r"A[KS]IA[A-Z0-9]{16}\b"),
    (
        "a GitHub token",
        "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
        r"gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{50}",
    ),
    ("a GitLab token", "glpat- gldt- glrt- glptt-", r"gl(?:pat|dt|rt|ptt)-[\w-]{20}"),
    ("an Anthropic key", "sk-ant-", r"sk-ant-[\w-]{30}"),
    ("an OpenAI key", "sk-", r"sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{30}|[A-Za-z0-9]{32})"),
    ("a Hugging Face token", "hf_", r"hf_[A-Za-z0-9]{34}"),
    ("a Groq key", "gsk_", r"gsk_[A-Za-z0-9]{48}"),
    ("a Google key", "aiza gocspx- ya29.", r"AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{40}"),
    ("an Azure key", "accountkey= sharedaccesskey=", r"(?:Account|SharedAccess)Key=[A-Za-z0-9+/]{40}"),
    ("a Slack token", "xox xapp-", r"(?:xox[abeprs]|xapp)-\d[\w-]{18}"),
    ("a Slack webhook", "hooks.slack.com", r"hooks\.slack\.com/\w{1,12}/T\w{6,14}/[\w/]{28}"),
    ("a Discord webhook", "/api/webhooks/", r"discord(?:app)?\.com/api/webhooks/\d{15,22}/[\w-]{50}"),
    ("a Telegram bot token", ":aa", r"\d{8,10}:AA[\w-]{33}"),
    ("a Stripe key", "k_live_ k_test_ whsec_", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{20}"),
    ("a SendGrid key", "sg.", r"SG\.[\w-]{22}\.[\w-]{40}"),
    ("a Shopify token", "shp", r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}"),
    ("an npm token", "npm_", r"npm_[A-Za-z0-9]{36}"),
    ("a PyPI token", "pypi-ag", r"pypi-Ag[\w-]{50}"),
    ("a RubyGems key", "rubygems_", r"rubygems_[0-9a-f]{48}"),
    ("a Docker Hub token", "dckr_", r"dckr_[op]at_[\w-]{24}"),
    ("a DigitalOcean token", "_v1_", r"do[opr]_v1_[0-9a-f]{64}"),
    ("a Databricks token", "dapi", r"dapi[0-9a-f]{32}"),
    ("a Vault token", "hvs. hvb.", r"hv[sb]\.[\w-]{24}"),
    ("a Grafana token", "glsa_ glc_", r"gl(?:sa|c)_[A-Za-z0-9+/]{32}"),
    ("a Sentry token", "sntry", r"sntry[su]_[\w+/]{50}"),
    ("a Linear key", "lin_api_", r"lin_api_[A-Za-z0-9]{40}"),
    ("an Atlassian token", "atatt3", r"ATATT3[\w=-]{100}"),
    ("a Tailscale key", "tskey-", r"tskey-[a-z]{3,8}-[\w-]{24}"),
    ("a Doppler token", "dp.", r"dp\.(?:pt|st|sa|ct)\.[\w.-]{40}"),
    ("a Terraform token", ".atlasv1.", r"[A-Za-z0-9]{14}\.atlasv1\.[\w-]{40}"),
    ("a Postman key", "pmak-", r"PMAK-[0-9a-f]{24}-[0-9a-f]{34}"),
    ("a signed URL", "sig= signature=", r"(?<=[?&])(?:sig|X-Amz-Signature)=[\w%+/]{40}"),
    ("a JSON Web Token", "eyj", r"eyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{16}"),
)


def find(text: str) -> Iterator[tuple[str, str]]:
    """The kind and the value of each."""
    lower = text.lower()
    for kind, clues, shape in _FORMATS:
        if any(clue in lower for clue in clues.split()):
            for value in re.findall(rf"(?<![A-Za-z0-9])(?:{shape})", text):
                yield kind, value
