truecost_pytest(cli)
