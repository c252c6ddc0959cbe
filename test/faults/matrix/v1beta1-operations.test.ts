import { describeMatrix } from "../support/matrix";

describeMatrix({ lane: "v1beta1", operations: true });
