"""The reviewer: a second model that judges a plan, a run and a finished turn, from a brief that we write."""
