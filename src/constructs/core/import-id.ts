import { formOf } from "../../forms/catalog";
import { defaultIdentity, exactIdentity } from "../../forms/identity";
import { formatImportId } from "../../forms/import-id";
import { laneOf } from "../../forms/lanes";
import { HostApi } from "./provider";

/** Which resource to import. */
export interface ImportAddress {
  /** Its name on the Host. */
  readonly name: string;

  /**
   * Its space.
   * @default - the provider's
   */
  readonly space?: string;
}

/** The exact identity of a Form, before v2. */
export interface FormRef {
  /** The Form's family, such as `edge.forms.takoform.com/v1beta1`. */
  readonly apiVersion: string;

  /** The Form, such as `WorkerEndpoint`. */
  readonly kind: string;

  /** The Form's version, such as `0.1.0`. */
  readonly definitionVersion: string;

  /** `sha256:` and the digest of the Form's definition. */
  readonly schemaDigest: string;
}

/** Builds the ids that `importFrom` takes, each pinned to an exact Form. */
export class ImportId {
  /** A resource under a FormRef. One that this release does not carry is refused. */
  static fromFormRef(formRef: FormRef, address: ImportAddress): string {
    return formatImportId({ ...address, identity: exactIdentity(formOf(formRef.kind), formRef) });
  }

  /** A v2 resource, by the URL of its Form and its uid. */
  static fromUid(kind: string, formUrl: string, uid: string): string {
    return formatImportId({ uid, identity: exactIdentity(formOf(kind), formUrl) });
  }

  /** A resource under the identity that its Form has on a lane. */
  static onLane(hostApi: HostApi, kind: string, address: ImportAddress): string {
    const identity = defaultIdentity(formOf(kind), laneOf(hostApi));
    if (!identity) throw new Error(`Lane ${hostApi} has no ${kind}. Use a later lane.`);
    return formatImportId({ ...address, identity });
  }

  private constructor() {}
}
