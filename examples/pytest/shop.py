"""A very small shop. Its sleeps stand for a database and a payment service."""

import time

PRICES = {"tea": 300, "mug": 900}


def total(items, promo=None):
    time.sleep(0.1)
    cents = sum(PRICES[item] for item in items)
    return cents * 9 // 10 if promo == "TENOFF" else cents


def search(prefix):
    time.sleep(0.15)
    return sorted(item for item in PRICES if item.startswith(prefix))


def charge(cents, gateway_is_warm):
    time.sleep(0.2)
    return f"charged {cents}" if gateway_is_warm else "gateway timeout"
