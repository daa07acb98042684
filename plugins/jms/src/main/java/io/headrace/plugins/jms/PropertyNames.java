package io.headrace.plugins.jms;

import io.headrace.engine.io.Documents;
import io.headrace.kit.queue.MessageTarget;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** JMS takes only identifiers as the names of properties, and providers act on some of them. */
final class PropertyNames {
    /** The property that gives, as JSON, the attribute behind each name that was changed. */
    private static final String ORIGINALS = "headrace_names";

    private static final Pattern PLAIN = Pattern.compile("[A-Za-z]\\w*");
    private static final Pattern OTHER = Pattern.compile("\\W");
    private static final Pattern RESERVED =
            Pattern.compile("(?i)JMS.*|AMQ.*|NULL|TRUE|FALSE|NOT|AND|OR|BETWEEN|LIKE|IN|IS|ESCAPE|" + ORIGINALS);

    private PropertyNames() {}

    static Map<String, String> of(Map<String, String> attributes) {
        Map<String, String> properties = new LinkedHashMap<>();
        Map<String, String> originals = new LinkedHashMap<>();
        String id = MessageTarget.ID.replace('.', '_');
        attributes.forEach((name, text) -> {
            boolean isId = name.equals(MessageTarget.ID);
            String property = isId ? id : name;
            if (!isId && (!isAllowed(name) || name.equals(id))) {
                property = OTHER.matcher(name).replaceAll("_");
                property = isAllowed(property) ? property : "h_" + property;
                while (property.equals(id) || attributes.containsKey(property) || properties.containsKey(property)) {
                    property += "_";
                }
                originals.put(property, name);
            }
            properties.put(property, text);
        });
        if (!originals.isEmpty()) {
            properties.put(ORIGINALS, Documents.write(originals));
        }
        return properties;
    }

    private static boolean isAllowed(String name) {
        return PLAIN.matcher(name).matches() && !RESERVED.matcher(name).matches();
    }
}
