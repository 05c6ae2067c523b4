"""Fake credentials, put together at run time so that no scanner finds one in this repository."""

import random
import string

_ALPHABET = string.ascii_letters + string.digits


def noise(length, alphabet=_ALPHABET, seed=0):
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


def github_token(seed=0):
    return "gh" + "p_" + noise(36, seed=seed)


def aws_key():
    return "AK" + "IA" + noise(16, string.ascii_uppercase + "234567")


def database_url(password, user="app", host="db.internal"):
    return f"postgres:/{'/'}{user}:{password}@{host}:5432/orders"


def private_key():
    edge = "-----{} RSA PRIVATE" + " KEY-----"
    body = [noise(64, seed=line) for line in range(3)]
    return "\n".join([edge.format("BEGIN"), *body, edge.format("END")])
