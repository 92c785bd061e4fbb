# Short for `python grade.py`, which needs no make. README.md has the rest.

PYTHON ?= $(if $(filter Windows_NT,$(OS)),python,python3)

.PHONY: grade run pack

grade:
	@"$(PYTHON)" grade.py $(if $(VERBOSE),--verbose) $(if $(MIN),--min "$(MIN)") \
		$(if $(HTML),--html "$(HTML)") $(if $(JSON),--json "$(JSON)") \
		$(if $(SUMMARY),--summary "$(SUMMARY)")

run pack:
	@"$(PYTHON)" grade.py $@
