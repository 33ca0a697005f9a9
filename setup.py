from setuptools import setup

setup()  # pyproject.toml holds the metadata; without this file scrapyd-deploy writes its own.
