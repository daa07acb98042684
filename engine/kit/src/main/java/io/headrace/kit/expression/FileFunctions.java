package io.headrace.kit.expression;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** {@code file:}, which works on text alone and touches no file. Empty text gives null. */
final class FileFunctions {
    private FileFunctions() {}

    static void addTo(Library library) {
        add(library, "fileName", path -> path.substring(lastSeparator(path) + 1));
        add(library, "parentPath", path -> path.substring(0, Math.max(0, lastSeparator(path))));
        add(library, "fileExtension", path -> path.substring(Math.min(path.length(), extensionDot(path) + 1)));
        add(library, "removeExtension", path -> path.substring(0, extensionDot(path)));
        library.add("file:pathElement(file, index)", call -> {
            List<String> elements = Pattern.compile("/")
                    .splitAsStream(call.string(0))
                    .filter(element -> !element.isEmpty())
                    .toList();
            int index = call.integer(1) < 0 ? elements.size() + call.integer(1) : call.integer(1);
            return index >= 0 && index < elements.size() ? elements.get(index) : null;
        });
    }

    private static void add(Library library, String name, UnaryOperator<String> body) {
        library.add("file:" + name + "(file)", call -> call.value(0).isEmptyText() ? null : body.apply(call.string(0)));
    }

    private static int lastSeparator(String path) {
        return Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\'));
    }

    /** The last dot of the last element, or the length if it has none. */
    private static int extensionDot(String path) {
        return path.lastIndexOf('.') > lastSeparator(path) ? path.lastIndexOf('.') : path.length();
    }
}
