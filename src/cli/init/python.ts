import { pipRequirement } from "./origin";
import { jsonFile, sharedFiles, Template, TOOLS } from "./shared";

const MAIN = `from cdktf import App, TerraformOutput, TerraformStack
from cdktf_takoform import Code, TakoformProvider, WorkerApp

app = App()
stack = TerraformStack(app, STACK_NAME)
TakoformProvider(stack, "takoform")  # TAKOFORM_ENDPOINT, TAKOFORM_SPACE, TAKOFORM_TOKEN

worker = WorkerApp(
    stack,
    "Worker",
    code=Code.from_entry("src/worker.ts"),
    vars={"GREETING": "Hello"},
)
TerraformOutput(stack, "url", value=worker.url)

app.synth()
`;

export async function pythonProject(name: string, spec?: string): Promise<Template> {
  return {
    files: {
      ...sharedFiles("python", "python main.py", [".venv/", "__pycache__/"]),
      "main.py": MAIN.replace("STACK_NAME", JSON.stringify(name)),
      "requirements.txt": `${await pipRequirement(spec)}\n`,
      "package.json": jsonFile({ name, private: true, devDependencies: TOOLS }),
    },
    // With no --package, this Python has the wheel already.
    next: [spec ? "pip install -r requirements.txt && npm install" : "npm install", "takoform dev"],
  };
}
