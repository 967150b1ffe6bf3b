"""Review in pull requests: the files say which memories stand, and the ref says why.

docs/review.md gives the three rules. `marks` is the first, `standing` the second, and `taking_in` the third.
"""
