"""An OpenID Connect issuer that can be made to answer wrongly, and a client that keeps cookies."""

import base64
import functools
import hashlib
import json
import secrets
import time
from http.cookies import SimpleCookie
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from support.receiver import Receiver

AUDIENCE = "assay-jobs"
JOB = {"aud": AUDIENCE, "sub": "repo:shop/cart", "repository": "shop/cart", "ref": "main"}
DEPLOYMENT = ("POST", "/v1/deployments", {"service": "cart", "id": "1"})
CLIENT = "assay"
CURVES = {"ES256": ec.SECP256R1, "ES384": ec.SECP384R1, "ES512": ec.SECP521R1}


def base64url(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def query_of(address):
    return dict(parse_qsl(urlsplit(address).query))


@functools.cache
def private_key(name):
    if name in CURVES:
        return ec.generate_private_key(CURVES[name]())
    return rsa.generate_private_key(65537, 1024 if name == "short" else 2048)


def public_jwk(name):
    numbers = private_key(name).public_key().public_numbers()
    if name in CURVES:
        bits = numbers.curve.key_size
        kind, parts = {"kty": "EC", "crv": f"P-{bits}"}, {"x": numbers.x, "y": numbers.y}
        sizes = dict.fromkeys(parts, bits)
    else:
        kind, parts = {"kty": "RSA"}, {"n": numbers.n, "e": numbers.e}
        sizes = {part: number.bit_length() for part, number in parts.items()}
    encoded = {part: base64url(n.to_bytes((sizes[part] + 7) // 8)) for part, n in parts.items()}
    return kind | encoded | {"kid": name}


class Issuer(Receiver):
    def __init__(self, **options):
        super().__init__(self.respond, **options)
        self.keys = ["main", "short", *CURVES]
        self.description = {}
        self.codes = {}
        self.user_info = {}
        self.down = False

    def respond(self, request):
        route = {
            "/.well-known/openid-configuration": self.describe,
            "/keys": lambda _: {"keys": [public_jwk(name) for name in self.keys]},
            "/token": self.redeem,
            "/me": lambda request: self.user_info[request.headers["Authorization"].split()[1]],
        }[request.path]
        if self.down:
            return 503, b""
        answer = route(request)
        return 400 if "error" in answer else 200, json.dumps(answer).encode()

    def describe(self, _):
        return {
            "issuer": self.url,
            "authorization_endpoint": self.url + "/authorize",
            "token_endpoint": self.url + "/token",
            "userinfo_endpoint": self.url + "/me",
            "jwks_uri": self.url + "/keys",
        } | self.description

    def redeem(self, request):
        form = dict(parse_qsl(request.body.decode()))
        asked, identity = self.codes.pop(form["code"], ({}, None))
        proof = base64url(hashlib.sha256(form["code_verifier"].encode()).digest())
        if (proof, form["redirect_uri"]) != (
            asked.get("code_challenge"),
            asked.get("redirect_uri"),
        ):
            return {"error": "invalid_grant"}
        return {"id_token": identity, "access_token": form["code"], "token_type": "Bearer"}

    def identity(self, key="main", alg="RS256", header=None, alter=lambda text: text, **claims):
        """An ID token. Its times are given in seconds from now, and None leaves a claim out."""
        usual = {"iss": self.url, "sub": "4711", "exp": 600, "iat": 0, "jti": secrets.token_hex(8)}
        claims = {name: value for name, value in (usual | claims).items() if value is not None}
        for name in claims.keys() & {"exp", "iat", "nbf"}:
            claims[name] += int(time.time())
        secret = {"none": None, "HS256": public_jwk("main")["n"]}.get(alg, private_key(key))
        return alter(jwt.encode(claims, secret, alg, {"kid": key} | (header or {})))

    def authorize(self, address, user_info=None, **claims):
        """Lets in whoever was sent to `address`, and gives the way back."""
        asked, code = query_of(address), secrets.token_hex(8)
        usual = {"aud": asked["client_id"], "nonce": asked["nonce"], "email": "dev@shop.example"}
        self.codes[code] = asked, self.identity(**usual | claims)
        self.user_info[code] = {"sub": "4711"} | (user_info or {})
        return f"{urlsplit(asked['redirect_uri']).path}?code={code}&state={asked['state']}"


class Browser:
    def __init__(self, server):
        self.server = server
        self.cookies = {}

    def call(self, method, path, body=None, headers=None):
        answer = self.server.call(method, path, body, None, self.headers | (headers or {}))
        for name, cookie in cookies_in(answer).items():
            self.cookies[name] = cookie.value
        self.cookies = {name: value for name, value in self.cookies.items() if value}
        return answer

    @property
    def headers(self):
        return {"Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items())}

    @property
    def user(self):
        return self.call("GET", "/auth/session").json.get("user")

    def act(self, method, path, body=None, tenant=None):
        """A call as the pages make it."""
        headers = {"X-CSRF-Token": self.user["csrfToken"], "Sec-Fetch-Site": "same-origin"}
        return self.call(method, path, body, headers | ({"Assay-Tenant": tenant} if tenant else {}))

    def use_token(self, token):
        assert self.call("POST", "/auth/session", {"token": token}).status == 200
        return self

    def go(self, path):
        """Gives where it is sent next."""
        answer = self.call("GET", path)
        assert answer.status == 303, answer.body
        return answer.headers["Location"]

    def try_provider(self, issuer, **claims):
        """Gives why it was refused, if it was."""
        address = self.go("/auth/start")
        if address.startswith(issuer.url):
            address = self.go(issuer.authorize(address, **claims))
        return query_of(address).get("signInError")

    def use_provider(self, issuer, *groups, **claims):
        assert self.try_provider(issuer, groups=groups, **claims) is None
        return self


def cookies_in(answer):
    cookies = SimpleCookie()
    for line in answer.headers.get_all("Set-Cookie", []):
        cookies.load(line)
    return cookies


ROLES = [
    {"group": "pay", "tenant": "payments", "role": "submitter"},
    {"group": "pay-leads", "tenant": "payments", "role": "maintainer"},
    {"group": "search", "tenant": "search", "role": "viewer"},
    {"group": "search-leads", "tenant": "search", "role": "admin"},
    {"group": "auditors", "tenant": "*", "role": "viewer"},
    {"group": "operators", "tenant": "*", "role": "admin"},
]


def trust(server, issuer_url, jobs=(), **provider):
    """Gives a server that has not started a provider, and the tenants payments and search."""
    provider = {"issuer": issuer_url, "clientId": CLIENT} | provider
    server.config = {
        "tenants": [{"name": "payments"}, {"name": "search"}],
        "publicUrl": server.url,
        "signIn": {"provider": provider, "roles": ROLES, "jobs": list(jobs)},
    } | server.config
    server.write_config()
    return server


def job_rules(issuer, **changes):
    rule = {"issuer": issuer.url, "audience": AUDIENCE, "tenant": "payments"} | changes
    return [
        rule | {"claims": {"repository": "shop/*", "ref": ["main", "release/*"]}},
        rule | {"claims": {"repository": "shop/*"}, "untrusted": True},
        rule | {"claims": {"repository_id": 7}, "tenant": "search", "role": "viewer"},
    ]


def trade(server, identity, **more):
    return server.call("POST", "/auth/token", {"idToken": identity, **more}, token=None)
