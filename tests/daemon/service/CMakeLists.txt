truecost_pytest(service)
