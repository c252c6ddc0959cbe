import { describeMatrix } from "../support/matrix";

describeMatrix({ lane: "v2", operations: true, likeTakoserver: Boolean(process.env.TAKOFORM_TEST_LIKE_TAKOSERVER) });
