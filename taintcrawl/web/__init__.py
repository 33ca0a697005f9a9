"""The review interface and the JSON API. This file imports nothing: sandbox workers load snapshot.py."""
