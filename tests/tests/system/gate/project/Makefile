.PHONY: deploy
deploy:
	@while read -r call; do $$call </dev/null || true; done <calls/make
