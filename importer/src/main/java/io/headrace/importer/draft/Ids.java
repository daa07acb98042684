package io.headrace.importer.draft;

import java.text.Normalizer;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** Makes distinct ids from labels. */
public final class Ids {
    /** Leaves room below the limit of 128 for suffixes, and for the prefix of an event stream. */
    private static final int MAX_LENGTH = 60;

    private final Set<String> taken = new HashSet<>();

    /** Whether an id keeps every letter of this label. It cannot keep those of other scripts than Latin. */
    public static boolean canSpell(String label) {
        return label.matches("[\\P{L}\\p{IsLatin}]*");
    }

    /** Turns "Cash / Card Selector" into {@code cash-card-selector}, and adds a number if that id is taken. */
    public String claim(String label) {
        String words = Normalizer.normalize(label, Normalizer.Form.NFKD)
                .toLowerCase(Locale.ROOT)
                .replaceAll("\\p{M}|'", "")
                .replaceAll("[^a-z0-9]+", "-");
        String base = words.substring(0, Math.min(words.length(), MAX_LENGTH)).replaceAll("^-|-$", "");
        base = base.isEmpty() ? "unnamed" : base;
        String id = base;
        for (int n = 2; !taken.add(id); n++) {
            id = base + "-" + n;
        }
        return id;
    }
}
