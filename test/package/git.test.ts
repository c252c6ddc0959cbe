import { rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { copyWorkTree } from "./build";
import { INSTALL_MS, UserProject } from "./user";

let repository, project;

afterAll(async () => {
  await project.close();
  rmSync(repository, { recursive: true, force: true });
});

test(
  "from a git URL, it builds itself and goes to an answering URL in three commands",
  async () => {
    [project, repository] = [new UserProject(), await copyWorkTree()];
    const settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgSign=false"];
    const git = (...args) =>
      project.does("git", "-C", repository, ...settings.flatMap((each) => ["-c", each]), ...args);
    await git("init");
    await git("add", ".");
    await git("commit", "--message", "Everything");

    await project.does("npx", "--yes", `--package=git+${pathToFileURL(repository)}`, "takoform", "init");
    await project.does("npm", "install");

    expect((await project.dev()).answer).toBe("Hello from Takoform!\n");
  },
  INSTALL_MS,
);
