package io.headrace.kit.record;

import io.headrace.engine.record.HeaderMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Which HTTP headers from outside may become attributes. Names are in lower case. */
public final class SentHeaders {
    /** A header whose name holds one of these words carries a credential, whichever product named it. */
    private static final Pattern CREDENTIAL =
            Pattern.compile("authorization|authentication|cookie|token|secret|passw|credential|jwt|assertion"
                    + "|(api|access|auth|private|license|subscription|functions)[-_]?key"
                    + "|(^|[-_])auth$|^x-sdc-application-id$");

    /** Attributes that Headrace sets. No sender can. */
    private static final Set<String> OWN =
            Set.of("method", "path", "querystring", "remotehost", "restrequestid", "emptypayloadrecord");

    private static final Set<String> ACTED_ON =
            Set.of("targetdirectory", "avroschema", "parquetschema", "roll", "responsestatuscode");
    private static final List<String> ACTED_ON_PREFIXES =
            List.of("sdc.", "jdbc.", "avro.", "oracle.cdc.", "salesforce.", "headrace.");

    private SentHeaders() {}

    public static boolean isCredential(String name) {
        return CREDENTIAL.matcher(name.toLowerCase(Locale.ROOT)).find();
    }

    public static boolean isNeverKept(String name) {
        return OWN.contains(name)
                || name.startsWith("q_h_")
                || name.startsWith(HeaderMap.INTERNAL_PREFIX)
                || isCredential(name);
    }

    /** Whether a broker's message may set an attribute of this name, in any case. */
    public static boolean admits(String name, boolean isTrusted) {
        String lower = name.toLowerCase(Locale.ROOT);
        return !name.isEmpty() && !isNeverKept(lower) && (isTrusted || !isActedOn(lower));
    }

    /** Adds what a sender set to some attributes, where it is admitted and they lack the name. */
    public static void addAdmitted(Map<String, String> sent, boolean isTrusted, Map<String, String> attributes) {
        sent.forEach((name, text) -> {
            if (admits(name, isTrusted)) {
                attributes.putIfAbsent(name, text);
            }
        });
    }

    /** Whether targets act on it, so that only a trusted sender may set it. */
    public static boolean isActedOn(String name) {
        return ACTED_ON.contains(name) || ACTED_ON_PREFIXES.stream().anyMatch(name::startsWith);
    }
}
