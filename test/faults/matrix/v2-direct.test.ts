import { describeMatrix } from "../support/matrix";

describeMatrix({ lane: "v2", operations: false });
