/** Programs that run the server somewhere else: our signals reach only them, and our paths may mean nothing there. */
export const CONDUIT: RegExp = /^(docker|docker-compose|podman|nerdctl|kubectl|ssh|wsl)(\.exe)?$/;
