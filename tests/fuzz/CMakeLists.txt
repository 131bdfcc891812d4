truecost_pytest(fuzz COST 60)
