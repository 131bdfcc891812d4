truecost_pytest(release)
