truecost_pytest(end_to_end)
