package io.headrace.plugins.jms;

import io.headrace.engine.io.Documents;
import io.headrace.kit.queue.MessageTarget;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** JMS takes only identifiers as the names of properties, and providers act on some of them. For one thread. */
final class PropertyNames {
    /** The property that gives, as JSON, the attribute behind each name that was changed. */
    private static final String ORIGINALS = "headrace_names";

    private static final Pattern PLAIN = Pattern.compile("[A-Za-z]\\w*");
    private static final Pattern OTHER = Pattern.compile("\\W");
    private static final Pattern RESERVED =
            Pattern.compile("(?i)JMS.*|AMQ.*|NULL|TRUE|FALSE|NOT|AND|OR|BETWEEN|LIKE|IN|IS|ESCAPE|" + ORIGINALS);

    private List<String> attributeNames = List.of();
    private List<String> propertyNames = List.of();
    private @Nullable String originalsJson;

    /** Successive records mostly have the same attributes, so names are chosen only when those change. */
    Map<String, String> of(Map<String, String> attributes) {
        List<String> names = List.copyOf(attributes.keySet());
        if (!names.equals(attributeNames)) {
            choose(attributes.keySet());
            attributeNames = names;
        }
        Map<String, String> properties = new LinkedHashMap<>();
        int index = 0;
        for (String text : attributes.values()) {
            properties.put(propertyNames.get(index++), text);
        }
        if (originalsJson != null) {
            properties.put(ORIGINALS, originalsJson);
        }
        return properties;
    }

    private void choose(Set<String> attributes) {
        Set<String> chosen = new LinkedHashSet<>();
        Map<String, String> originals = new LinkedHashMap<>();
        String id = MessageTarget.ID.replace('.', '_');
        for (String name : attributes) {
            boolean isId = name.equals(MessageTarget.ID);
            String property = isId ? id : name;
            if (!isId && (!isAllowed(name) || name.equals(id))) {
                property = OTHER.matcher(name).replaceAll("_");
                property = isAllowed(property) ? property : "h_" + property;
                while (property.equals(id) || attributes.contains(property) || chosen.contains(property)) {
                    property += "_";
                }
                originals.put(property, name);
            }
            chosen.add(property);
        }
        propertyNames = List.copyOf(chosen);
        originalsJson = originals.isEmpty() ? null : Documents.write(originals);
    }

    private static boolean isAllowed(String name) {
        return PLAIN.matcher(name).matches() && !RESERVED.matcher(name).matches();
    }
}
