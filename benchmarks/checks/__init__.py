"""The cost of a check, beside other tools: python -m benchmarks.checks"""
