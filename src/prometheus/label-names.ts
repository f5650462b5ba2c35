/** The only label names that Prometheus 2 and Alloy take. */
export const LEGACY_LABEL_NAME = /^[a-zA-Z_]\w*$/;
/** The same for the names of series. */
export const LEGACY_SERIES_NAME = /^[a-zA-Z_:][\w:]*$/;
