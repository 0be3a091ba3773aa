"""The manual's permissions file, and each kind of credential, on a real server."""

import asyncio
import base64
import json
import re
import ssl
import subprocess
from pathlib import Path

import nats
import nkeys
import pytest
from support.nats import SUBJECT, Machine, Nats

pytestmark = pytest.mark.nats

MANUAL = (Path(__file__).parents[2] / "docs/relay.md").read_text()
PASSWORDS = {user: f"made-up-for-{user}" for user in ("ci", "dev1", "dev2")}
PAYROLL = "git@github.com:acme/payroll.git"


@pytest.fixture
def team(make, tmp_path):
    """The server of the manual, and a function that makes a user's machine."""
    certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=nats"
    files = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    subprocess.run(f"{certify} {files}".split(), cwd=tmp_path, check=True, capture_output=True)
    config = re.search(r'title="nats.conf"\n(.*?)```', MANUAL, re.S)[1]
    config = config.replace("/etc/nats", str(tmp_path)).replace("/var/lib/nats", "store")
    env = {f"{user.upper()}_PASSWORD": password for user, password in PASSWORDS.items()}
    url = make(Nats, config, options=(), env=env).url.replace("nats:", "tls:")

    def machine(user, **clone):
        login = {"NATS_USER": user, "NATS_PASSWORD": PASSWORDS[user]}
        return make(Machine, url, env=login | {"NATS_CA": str(tmp_path / "cert.pem")}, **clone)

    return machine


def test_an_actor_can_neither_pose_as_another_nor_withdraw_its_notice(team):
    ci, dev1 = team("ci"), team("dev1").start_relay()
    ci.tellwire("post", "red")
    assert "permissions violation" in dev1.tellwire("post", "forged", "--actor", "ci", status=2)
    assert "permissions violation" in dev1.tellwire("withdraw", "red", "--actor", "ci", status=2)
    dev1.tellwire("withdraw", "red")
    dev1.tellwire("post", "last")
    assert dev1.templates_once_it_has("last") == ["last", "red"]
    kept = b"".join(file.read_bytes() for file in [dev1.log, *dev1.state.glob("*.*")])
    assert b"made-up" not in kept


@pytest.mark.parametrize("way", ["reply", "push"])
def test_an_actor_cannot_have_the_server_repeat_its_post_as_another(team, way):
    dev1 = team("dev1").start_relay()
    dev1.tellwire("post", "mine")

    async def redirect():
        tls = ssl.create_default_context(cafile=dev1.env["NATS_CA"])
        login = {"user": "dev1", "password": PASSWORDS["dev1"], "inbox_prefix": "_INBOX.dev1"}
        async with await nats.connect(dev1.env["TELLWIRE_RELAY"], tls=tls, **login) as client:
            config = {"name": "c", "filter_subject": f"{SUBJECT}.*", "ack_policy": "explicit"}
            config |= {"deliver_subject": f"{SUBJECT}.ci"} if way == "push" else {}
            request = json.dumps({"stream_name": "TELLWIRE", "config": config}).encode()
            await client.request(f"$JS.API.CONSUMER.CREATE.TELLWIRE.c.{SUBJECT}.*", request)
            await client.publish("$JS.API.CONSUMER.MSG.NEXT.TELLWIRE.c", b"1", f"{SUBJECT}.ci")
            await asyncio.sleep(1)

    asyncio.run(redirect())
    dev1.tellwire("post", "last")
    dev1.templates_once_it_has("last")
    assert [(row["source"], row["count"]) for row in dev1.pending()] == [("relay/dev1/cli", 1)] * 2


def test_a_project_that_permissions_leave_out_is_neither_reached_nor_read(team):
    dev1, dev2 = team("dev1"), team("dev2", origin=PAYROLL).start_relay()
    said = team("ci", origin=PAYROLL).tellwire("post", "forged", status=2)
    assert "permissions violation" in said
    dev1.start_relay("--project", f"{PAYROLL}={dev1.clone.parent}", state=None)
    dev1.wait_for("refused", "following")
    dev2.tellwire("post", "salaries")
    dev2.tellwire("post", "for the shop", "--project", "github.com/acme/shop")
    assert dev2.templates_once_it_has("salaries") == ["salaries"]
    assert dev1.templates_once_it_has("for the shop") == ["for the shop"]


def test_a_wrong_password_or_certificate_is_named(team):
    ci = team("ci")
    said = ci.tellwire("post", "a", status=2, NATS_PASSWORD="hunter2")
    assert "did not accept the login" in said and "hunter2" not in said
    assert "set NATS_CA" in ci.tellwire("post", "a", status=2, NATS_CA="")
    assert "run `tellwire relay` once" in ci.tellwire("post", "a", status=2)


def test_a_token(make):
    url = make(Nats, 'authorization { token: "made-up" }').url
    ci = make(Machine, url)
    ci.tellwire("post", "a", status=2)
    ci.tellwire("post", "a", NATS_TOKEN="made-up\n")
    assert "made-up" not in ci.tellwire("post", "a", "--relay", url.replace("//", "//made-up@"))


def key(prefix):
    return nkeys.from_seed(bytearray(nkeys.encode_seed(bytes([prefix]) * 32, prefix)))


def jwt(issuer, subject, **claims):
    def part(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    body = {"iss": issuer.public_key.decode(), "sub": subject.public_key.decode(), "name": "test"}
    parts = ({"typ": "JWT", "alg": "ed25519-nkey"}, body | {"nats": {"version": 2, **claims}})
    signed = b".".join(part(json.dumps(each).encode()) for each in parts)
    return (signed + b"." + part(issuer.sign(signed))).decode()


def test_a_seed_file(make, tmp_path):
    user = key(nkeys.PREFIX_BYTE_USER)
    server = make(Nats, f"authorization {{ users: [{{nkey: {user.public_key.decode()}}}] }}")
    (tmp_path / "seed").write_bytes(bytes(user.seed) + b"\r\n")
    assert "Sent" in make(Machine, server.url).tellwire("post", "a", NATS_NKEY=f"{tmp_path}/seed")


def test_a_credentials_file_as_windows_saves_it(make, tmp_path):
    operator, account = key(nkeys.PREFIX_BYTE_OPERATOR), key(nkeys.PREFIX_BYTE_ACCOUNT)
    system = nkeys.from_seed(bytearray(nkeys.encode_seed(b"s" * 32, nkeys.PREFIX_BYTE_ACCOUNT)))
    user = key(nkeys.PREFIX_BYTE_USER)
    free = dict.fromkeys(("subs", "data", "payload"), -1)
    limits = free | dict.fromkeys(("conn", "disk_storage", "streams", "consumer"), -1)
    accounts = {
        account.public_key.decode(): jwt(operator, account, type="account", limits=limits),
        system.public_key.decode(): jwt(operator, system, type="account"),
    }
    config = f"""
        operator: {jwt(operator, operator, type="operator")}
        system_account: {system.public_key.decode()}
        resolver: MEMORY
        resolver_preload: {json.dumps(accounts)}
    """
    text = (
        f"-----BEGIN NATS USER JWT-----\n{jwt(account, user, type='user', **free)}\n"
        "------END NATS USER JWT------\n\n"
        f"-----BEGIN USER NKEY SEED-----\n{user.seed.decode()}\n------END USER NKEY SEED------\n"
    )
    (tmp_path / "my.creds").write_text(text, encoding="utf-8-sig", newline="\r\n")
    ci = make(Machine, make(Nats, config).url)
    assert "Sent" in ci.tellwire("post", "a", NATS_CREDS=f"{tmp_path}/my.creds")
