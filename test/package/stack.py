"""A stack that uses what jsii has to translate: maps, None, enums, structs, interfaces and static methods."""

import os

from cdktf import App, TerraformOutput, TerraformStack, TerraformVariable
from cdktf_takoform import (
    AppAssets,
    Code,
    EdgeKVNamespace,
    Handler,
    HostApi,
    NotFoundHandling,
    SQLiteDatabase,
    TakoformProvider,
    WorkerApp,
)

app = App()
stack = TerraformStack(app, "test")
TakoformProvider(stack, "takoform", host_api=HostApi.V1)
TakoformProvider(stack, "other", alias="other", offerings={"EdgeKVNamespace": "fast_Kv"})

db = SQLiteDatabase(stack, os.environ.get("DB_ID", "Db"), name="orders")
if db.node.id != "Db":
    db.moved_from("Db")
cache = EdgeKVNamespace(stack, "Cache", name="cache")

api = WorkerApp(
    stack,
    "Api",
    code=Code.from_entry("src/echo.js"),
    handlers=[Handler.FETCH],
    assets=AppAssets(directory="public", run_worker_first=True, not_found_handling=NotFoundHandling.NONE),
    vars={
        "camelCase": "${literal}",
        "snake_case": TerraformVariable(stack, "text", default="resolved").string_value,
        "NOTHING": None,
        "nested": {"inner_key": None, "innerKey": [None, {"deep_one": None}, (1.5, False)], "empty": {}},
    },
    bindings={"DB": db, "my_cache": cache, "byName": EdgeKVNamespace.from_name(stack, "Named", cache.name)},
)
TerraformOutput(stack, "url", value=api.url)
TerraformOutput(stack, "db", value=db.uid)

app.synth()
