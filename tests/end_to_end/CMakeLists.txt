# The longest tests start first, so that no core waits for the last one.
truecost_pytest(end_to_end COST 100)
