import { Lane } from "../../forms/types";
import { Core } from "../core/core";
import { Answer, Api, ok, Routes, withPrefix } from "../http/api";
import { OperationDetail, executorOf } from "./changes";
import { LaneContext } from "./lane-context";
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

/** The API of a lane before v2. These lanes name a Form by its FormRef. */
export function formRefApi(core: Core, lane: Lane): Api {
  const context = new LaneContext(core, lane);
  const version = `forms.takoform.com/${lane.name}`;
  const base = `/apis/${version}`;
  core.operations.register(lane.name, executorOf(context));
  return {
    maxBodyBytes: MAX_BODY_BYTES,
    refuse: errorAnswer,
    routes: {
      [`/.well-known/takoform/${lane.name}`]: {
        GET: ({ url }) => ok({ api_versions: [version], features: FEATURES, endpoints: { api: url.origin + base } }),
      },
      ...withPrefix(base, {
        ...resourceRoutes(context),
        ...operationRoutes(context),
        ...new Uploads(context).routes,
        ...supportRoutes(context),
      }),
    },
  };
}

function operationRoutes({ core: { operations }, lane, isV1 }: LaneContext): Routes {
  const report = async (id: string): Promise<Answer> =>
    ok(operationDocument(await operations.report<OperationDetail>(lane.name, id), isV1));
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
