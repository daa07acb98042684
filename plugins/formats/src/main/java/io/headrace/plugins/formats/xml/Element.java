package io.headrace.plugins.formats.xml;

import io.headrace.engine.format.Item;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.kit.json.JsonCursor;
import java.util.ArrayDeque;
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
    private @Nullable TextBuffer longText;
    private String text = "";
    private boolean isBlank = true;

    /** How many characters of text it has so far. */
    private int characters;

    private boolean hasTextAfterChild;
    private boolean isInterleaved;
    private @Nullable Element lastChild;

    /** Its place in its parent: its name there, the sibling before it, and the characters of text before it. */
    private String name = "";

    private @Nullable Element previous;
    private int charactersBefore;

    Element(String step) {
        this.step = step;
    }

    void add(String key, Element child) {
        children = children == null ? new LinkedHashMap<>() : children;
        List<Element> named = children.computeIfAbsent(key, unused -> new ArrayList<>(2));
        isInterleaved = isInterleaved || (!named.isEmpty() && lastChild != null && !key.equals(lastChild.name));
        named.add(child);
        child.name = key;
        child.previous = lastChild;
        child.charactersBefore = characters;
        lastChild = child;
    }

    void addText(String more) {
        if (text.isEmpty()) {
            text = more;
        } else {
            longText = (longText == null ? new TextBuffer().append(text) : longText).append(more);
        }
        isBlank = isBlank && more.isBlank();
        characters += more.codePointCount(0, more.length());
        hasTextAfterChild = hasTextAfterChild || (children != null && !more.isEmpty());
    }

    /** {@code xpath} is null unless fields are to have theirs. */
    void write(Item item, @Nullable String xpath) {
        TextBuffer out = item.value.append('{');
        int empty = out.length();
        int mark = item.mark();
        for (int i = 0; i < attributes.size(); i += 2) {
            String key = attributes.get(i);
            JsonText.quote(attributes.get(i + 1), open(key, item, empty));
            noteXpath(
                    item,
                    key,
                    xpath == null || key.startsWith(NAMESPACE)
                            ? null
                            : xpath + "/@" + key.substring(ATTRIBUTE.length()));
        }
        if (children == null || !isBlank) {
            String key = children != null && children.containsKey(TEXT) ? DISPLACED_TEXT : TEXT;
            if (longText == null) {
                JsonText.quote(text, open(key, item, empty));
            } else {
                JsonText.quote(longText.array(), 0, longText.length(), open(key, item, empty));
            }
            noteXpath(item, key, xpath);
        }
        if (children != null) {
            children.forEach((key, list) -> {
                open(key, item, empty).append('[');
                for (int i = 0; i < list.size(); i++) {
                    if (xpath != null) {
                        item.enter(mark, Item.step(key));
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
        if (isInterleaved || (hasTextAfterChild && !isBlank)) {
            JsonText.quote(order(), open(JsonCursor.XML_ORDER, item, empty));
        }
        item.leave(mark);
        out.append('}');
    }

    /** Each child's name and each run of text's length, in document order. Text that is all white space is no field, and is left out. */
    private String order() {
        ArrayDeque<String> words = new ArrayDeque<>();
        int end = characters;
        for (Element child = lastChild; ; child = child.previous) {
            int start = child == null ? 0 : child.charactersBefore;
            if (start < end && !isBlank) {
                words.addFirst(Integer.toString(end - start));
            }
            if (child == null) {
                return String.join(" ", words);
            }
            words.addFirst(child.name);
            end = start;
        }
    }

    private static TextBuffer open(String key, Item item, int empty) {
        return JsonText.quote(key, Trees.separate(item.value, empty)).append(':');
    }

    private static void noteXpath(Item item, String key, @Nullable String xpath) {
        if (xpath != null) {
            int mark = item.mark();
            item.enter(mark, Item.step(key));
            item.fieldAttribute("xpath", xpath);
            item.leave(mark);
        }
    }
}
