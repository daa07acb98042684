package io.headrace.plugins.http;

import io.headrace.engine.Names;
import java.util.Map;
import java.util.Optional;

/** What is done about an answer, or the lack of one. */
public enum StatusAction {
    /** It counts as a success. */
    ACCEPT,
    /** The record goes on without the answer. */
    PASS,
    /** The record follows {@code onError}. */
    ERROR,
    /** The request is repeated a few times. */
    RETRY,
    /** The flow waits, and tries again for as long as it takes. */
    STALL;

    /** Checks the keys of an {@code onStatus}. */
    static void checkStatuses(Map<String, StatusAction> onStatus) {
        for (String key : onStatus.keySet()) {
            if (!key.matches("[2-5](\\d\\d|xx)")) {
                throw new IllegalArgumentException(
                        "onStatus: " + Names.quote(key) + " is not a status. Write it like 404 or 5xx.");
            }
        }
    }

    /** The status's own entry, or else its class's. */
    static Optional<StatusAction> chosen(Map<String, StatusAction> onStatus, int status) {
        return Optional.ofNullable(onStatus.getOrDefault(Integer.toString(status), onStatus.get(status / 100 + "xx")));
    }
}
