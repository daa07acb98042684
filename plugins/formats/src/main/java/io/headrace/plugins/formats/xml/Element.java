package io.headrace.plugins.formats.xml;

import io.headrace.engine.format.Item;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An element of the record being read. */
final class Element {
    static final String TEXT = "value";

    /** Where the text goes in an element that has a child called {@code value}. */
    static final String DISPLACED_TEXT = "text|value";

    static final String ATTRIBUTE = "attr|";
    static final String NAMESPACE = "ns|";

    /** Keys and values by turns. */
    final List<String> attributes = new ArrayList<>(0);

    /** Its step in an XPath. */
    final String step;

    private @Nullable Map<String, List<Element>> children;
    private final TextBuffer text = new TextBuffer();
    private boolean isBlank = true;

    Element(String step) {
        this.step = step;
    }

    void add(String name, Element child) {
        children = children == null ? new LinkedHashMap<>() : children;
        children.computeIfAbsent(name, unused -> new ArrayList<>(2)).add(child);
    }

    void addText(String more) {
        text.append(more);
        isBlank = isBlank && more.isBlank();
    }

    /** {@code xpath} is null unless fields are to have theirs. */
    void write(Item item, @Nullable String xpath) {
        TextBuffer out = item.value.append('{');
        int empty = out.length();
        int mark = item.mark();
        for (int i = 0; i < attributes.size(); i += 2) {
            String key = attributes.get(i);
            putText(
                    item,
                    empty,
                    key,
                    new TextBuffer().append(attributes.get(i + 1)),
                    xpath == null || key.startsWith(NAMESPACE)
                            ? null
                            : xpath + "/@" + key.substring(ATTRIBUTE.length()));
        }
        if (children == null || !isBlank) {
            putText(item, empty, children != null && children.containsKey(TEXT) ? DISPLACED_TEXT : TEXT, text, xpath);
        }
        if (children != null) {
            children.forEach((name, list) -> {
                JsonText.quote(name, Trees.separate(out, empty)).append(":[");
                for (int i = 0; i < list.size(); i++) {
                    if (xpath != null) {
                        item.enter(mark, Item.step(name));
                        item.enter(item.mark(), i);
                    }
                    if (i > 0) {
                        out.append(',');
                    }
                    list.get(i)
                            .write(
                                    item,
                                    xpath == null
                                            ? null
                                            : xpath + "/" + list.get(i).step
                                                    + (list.size() > 1 ? "[" + (i + 1) + "]" : ""));
                }
                out.append(']');
            });
        }
        item.leave(mark);
        out.append('}');
    }

    private static void putText(Item item, int empty, String key, TextBuffer text, @Nullable String xpath) {
        JsonText.quote(
                text.array(),
                0,
                text.length(),
                JsonText.quote(key, Trees.separate(item.value, empty)).append(':'));
        if (xpath != null) {
            int mark = item.mark();
            item.enter(mark, Item.step(key));
            item.fieldAttribute("xpath", xpath);
            item.leave(mark);
        }
    }
}
