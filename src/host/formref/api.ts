import { Lane } from "../../forms/types";
import { Core } from "../core/core";
import { Answer, Api, ok, Routes, under } from "../http/api";
import { Detail, executorOf } from "./changes";
import { Dialect } from "./dialect";
import { errorAnswer, operationDocument } from "./documents";
import { resourceRoutes } from "./resources";
import { supportRoutes } from "./support";
import { Uploads } from "./uploads";

/** Room for the longest manifest that the lanes allow. */
const MAX_BODY_BYTES = 16 * 1024 * 1024;

const FEATURES = {
  service_forms: true,
  exact_form_ref: true,
  optimistic_concurrency: true,
  idempotent_lifecycle: true,
  operations: true,
  artifact_upload: true,
  support_profiles: true,
};

/** A lane that names Forms by FormRef. */
export function formRefApi(core: Core, lane: Lane): Api {
  const dialect = new Dialect(core, lane);
  const version = `forms.takoform.com/${lane.name}`;
  const base = `/apis/${version}`;
  core.operations.register(lane.name, executorOf(dialect));
  return {
    maxBodyBytes: MAX_BODY_BYTES,
    refuse: errorAnswer,
    routes: {
      [`/.well-known/takoform/${lane.name}`]: {
        GET: ({ url }) => ok({ api_versions: [version], features: FEATURES, endpoints: { api: url.origin + base } }),
      },
      ...under(base, {
        ...resourceRoutes(dialect),
        ...operationRoutes(dialect),
        ...new Uploads(dialect).routes,
        ...supportRoutes(dialect),
      }),
    },
  };
}

function operationRoutes({ core: { operations }, lane, stable }: Dialect): Routes {
  const report = async (id: string): Promise<Answer> =>
    ok(operationDocument(await operations.report<Detail>(lane.name, id), stable));
  return {
    "/operations/:id": { GET: ({ params }) => report(params.id) },
    "/operations/:id/cancel": {
      POST({ params }) {
        operations.cancel(operations.get(lane.name, params.id));
        return report(params.id);
      },
    },
  };
}
