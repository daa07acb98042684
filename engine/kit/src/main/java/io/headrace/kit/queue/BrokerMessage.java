package io.headrace.kit.queue;

import io.headrace.engine.value.Trees;
import io.headrace.kit.record.SentHeaders;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A broker's message.
 *
 * @param place what an error record calls it
 */
@SuppressWarnings("ArrayRecordComponent") // It is only passed on, never compared.
public record BrokerMessage(byte[] body, Map<String, String> attributes, String place) {
    /** Adds the sender's headers as attributes, where that is safe and the broker has not used the name. */
    public BrokerMessage withHeaders(Map<String, String> sent, boolean isTrusted) {
        Map<String, String> all = new LinkedHashMap<>(attributes);
        SentHeaders.addAdmitted(sent, isTrusted, all);
        return new BrokerMessage(body, all, place);
    }

    /** Attributes from names and values by turns. Null values are left out. */
    public static Map<String, String> attributes(@Nullable Object... namesAndValues) {
        Map<String, String> attributes = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            if (namesAndValues[i + 1] != null) {
                attributes.put(String.valueOf(namesAndValues[i]), Trees.text(namesAndValues[i + 1]));
            }
        }
        return attributes;
    }
}
