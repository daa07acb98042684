package io.headrace.plugins.formats.xml;

import io.headrace.engine.format.Item;
import io.headrace.engine.schema.Cell;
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

    /** Its content in document order, once it has a child: each child's name, and each run of text's length. */
    private @Nullable List<Object> order;

    private int textRun;
    private boolean hasTextAfterChild;
    private boolean isInterleaved;
    private String lastName = "";

    Element(String step) {
        this.step = step;
    }

    void add(String name, Element child) {
        children = children == null ? new LinkedHashMap<>() : children;
        List<Element> named = children.computeIfAbsent(name, unused -> new ArrayList<>(2));
        isInterleaved |= !named.isEmpty() && !name.equals(lastName);
        named.add(child);
        lastName = name;
        order = order == null ? new ArrayList<>() : order;
        if (textRun > 0) {
            order.add(textRun);
            textRun = 0;
        }
        order.add(name);
    }

    void addText(String more) {
        text.append(more);
        isBlank = isBlank && more.isBlank();
        textRun += more.codePointCount(0, more.length());
        hasTextAfterChild = hasTextAfterChild || (children != null && !more.isEmpty());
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
        if (order != null && (isInterleaved || (hasTextAfterChild && !isBlank))) {
            putText(item, empty, Cell.XML_ORDER, spell(order), null);
        }
        item.leave(mark);
        out.append('}');
    }

    /** Text that is all white space is no field, and so has no place in the order. */
    private TextBuffer spell(List<Object> parts) {
        TextBuffer words = new TextBuffer();
        for (Object part : parts) {
            if (part instanceof String || !isBlank) {
                words.append(part.toString()).append(' ');
            }
        }
        return textRun > 0 && !isBlank ? words.appendWhole(textRun, 0) : words.truncate(words.length() - 1);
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
