/** Whether the Python wheel's wrapper started this process. It runs the command from a temporary folder of jsii's. */
export const FROM_WHEEL = /[\\/]jsii-kernel-[^\\/]+[\\/]/.test(process.argv[1]);
