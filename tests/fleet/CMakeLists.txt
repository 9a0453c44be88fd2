add_script_test(fleet fleet.sh LABELS fleet)
