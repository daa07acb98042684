package io.headrace.kit;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;

/** Finds what a user probably meant to type. */
public final class Suggestions {
    private Suggestions() {}

    /** A sentence that offers the nearest known word, or lists them when none is near and they are few. */
    public static String advice(String typed, Collection<String> known) {
        if (known.isEmpty()) {
            return "Remove it.";
        }
        String nearest = nearest(typed, known);
        String offer = "Did you mean '" + nearest + "'?";
        return isNear(typed, nearest) || known.size() > 40
                ? offer
                : offer + " The choices are " + String.join(", ", known) + ".";
    }

    /** The nearest of some words. One that only adds a prefix, as {@code str:trim} does to {@code trim}, is very near. */
    public static String nearest(String typed, Collection<String> known) {
        return Collections.min(
                known,
                Comparator.<String>comparingInt(word -> word.endsWith(":" + typed) ? 1 : distance(typed, word))
                        // Slips are rare in a first letter.
                        .thenComparing(word -> !word.regionMatches(true, 0, typed, 0, 1)));
    }

    public static boolean isNear(String typed, String known) {
        return known.endsWith(":" + typed) || distance(typed, known) <= Math.max(2, typed.length() / 4);
    }

    /** Edits that turn one into the other, where case is free and a swap of neighbours is one edit. */
    private static int distance(String typed, String known) {
        String a = typed.toLowerCase(Locale.ROOT);
        String b = known.toLowerCase(Locale.ROOT);
        int[][] edits = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int replace = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                edits[i][j] = Math.min(replace, 1 + Math.min(edits[i - 1][j], edits[i][j - 1]));
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[a.length()][b.length()];
    }
}
