truecost_pytest(kernels COST 100)
