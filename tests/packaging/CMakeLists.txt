truecost_pytest(packaging)
