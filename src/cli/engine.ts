import { execute, ExecuteOptions, Result } from "./execute";

/** Terraform or OpenTofu. */
export class Engine {
  /** Finds the program that TERRAFORM_BINARY_NAME names, as cdktf does, or else terraform or tofu on PATH. */
  static async find(): Promise<Engine> {
    const named = process.env.TERRAFORM_BINARY_NAME;
    const env = { ...process.env, CHECKPOINT_DISABLE: "1", TF_CLI_ARGS: undefined };
    for (const program of named ? [named] : ["terraform", "tofu"]) {
      const result = await execute(program, ["version"], { env }).catch(() => undefined);
      const [, product, version] = /^(Terraform|OpenTofu) v(\S+)/m.exec(result?.stdout ?? "") ?? [];
      if (version) return new Engine(program, product, version);
    }
    throw new Error(
      named
        ? `TERRAFORM_BINARY_NAME is "${named}", which does not run as Terraform or OpenTofu. Correct it, or unset it.`
        : "Neither terraform nor tofu is on PATH. Install one: https://opentofu.org/docs/intro/install/",
    );
  }

  private constructor(
    readonly program: string,
    readonly product: string,
    readonly version: string,
  ) {}

  run(args: string[], options: ExecuteOptions): Promise<Result> {
    const env = { ...(options.env ?? process.env), CHECKPOINT_DISABLE: "1", TF_IN_AUTOMATION: "1" };
    return execute(this.program, args, { ...options, env });
  }

  async init(options: ExecuteOptions): Promise<void> {
    await this.output(["init", "-input=false", "-no-color"], options);
  }

  /** Runs a command and returns its stdout. Throws if the command fails. */
  async output(args: string[], options: ExecuteOptions): Promise<string> {
    const { ok, stdout, stderr } = await this.run(args, options);
    if (!ok) throw new Error(`${this.program} ${args[0]} failed:\n${stderr}`);
    return stdout;
  }
}
