truecost_pytest(safety COST 30)
