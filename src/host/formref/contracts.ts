export const CONTRACT_VERSION = "1.0.0";

export interface Contracts {
  readonly profileKind: string;
  readonly member: string;
  readonly apiVersion: string;
  readonly digests: Readonly<Record<string, string>>;
}

/** The Interface contracts that the runtime implements. */
export const INTERFACES: Contracts = {
  profileKind: "InterfaceSupport",
  member: "interfaceRef",
  apiVersion: "interfaces.takoform.com/v1alpha1",
  digests: {
    "edge.kv": "231cfe2a7d8a6a9234f2ca84d4c4fc5b52857e5b632ab613ab2f9eca0116e082",
    "edge.objects": "fad47fa63409a05fb0b5886d23300e7ecd32fd64b11aaef5a200247872d19e00",
    "edge.sql": "ff48410cf2d59fb93533525f76cb8e880a26339a0ce91c2e0faee2a7c3f5d053",
    "edge.queue": "d8ed5c673cb544f5b2bd61aa66ac1c1a716276cf072232b3a0d06471403c2ff7",
    "worker.service": "8024073e25413c8906c3e189555a7485b4c7a6656e8a537fb2801f9b9682536e",
    "worker.runtime": "c5d71337fb615f403f00c21a92dc6bcc9fc3cbcffad600e537a55f124441e820",
  },
};

export const BINDINGS: Contracts = {
  profileKind: "BindingSupport",
  member: "bindingRef",
  apiVersion: "bindings.takoform.com/v1alpha1",
  digests: {
    "module-worker.edge-kv": "2f143f912d025fab2b086165c3ce5c0c6a1ea75d1a977bfbe5e2f5cd16243c6d",
    "module-worker.object-bucket": "96beab452d9b8bf7d42d11b6d7e2363d04c428bab346e2757d3e272fd19a7858",
    "module-worker.sqlite": "ebd2df5fc01773382be09b1f880b1f462196e6c12669ab53c144334a65cf6af2",
    "module-worker.queue-producer": "38ef21294f1016d2bfada963627cf18cf0d448068c5a4497644dd7a1b75c32fa",
    "module-worker.service": "7d98d90fdf6382d019cc9cd6fefa7363cefd715ec9913566a76e08a77abe952a",
  },
};
