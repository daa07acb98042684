package io.headrace.kit.expression;

import io.headrace.engine.value.Value;
import java.time.temporal.ChronoUnit;
import java.util.function.ToLongFunction;

/** {@code YYYY()} to {@code SSS()}, and {@code every}: zero-padded parts of the record's time. */
final class TimeParts {
    private record TimePart(ChronoUnit unit, int digits, ToLongFunction<Evaluator> read, int step, Value out)
            implements ExpressionNode {
        @Override
        public Value evaluate(Evaluator context) {
            out.beginText().appendWhole(Math.abs(read.applyAsLong(context)) / step * step, digits);
            return out.endText();
        }
    }

    private TimeParts() {}

    static void addTo(Library library) {
        add(library, "YYYY", ChronoUnit.YEARS, 4, context -> context.localTime().getYear());
        add(library, "YY", ChronoUnit.YEARS, 2, context -> context.localTime().getYear() % 100);
        add(library, "MM", ChronoUnit.MONTHS, 2, context -> context.localTime().getMonthValue());
        add(library, "DD", ChronoUnit.DAYS, 2, context -> context.localTime().getDayOfMonth());
        add(library, "hh", ChronoUnit.HOURS, 2, context -> context.localTime().getHour());
        add(library, "mm", ChronoUnit.MINUTES, 2, context -> context.localTime().getMinute());
        add(library, "ss", ChronoUnit.SECONDS, 2, context -> context.localTime().getSecond());
        add(library, "SSS", ChronoUnit.MILLIS, 3, Evaluator::millisOfSecond);
        library.addSpecial("every(step, unit)", (parser, arguments) -> {
            if (!(arguments.get(0) instanceof ExpressionNode.Constant constant
                            && arguments.get(1) instanceof TimePart part)
                    || !part.unit().isTimeBased()
                    || part.unit() == ChronoUnit.MILLIS) {
                throw new IllegalArgumentException(
                        "it takes a number and one of hh(), mm() and ss(), as in every(15, mm()).");
            }
            long step = constant.value().whole();
            int whole = part.unit() == ChronoUnit.HOURS ? 24 : 60;
            if (step < 1 || whole % step != 0) {
                throw new IllegalArgumentException(step + " does not divide " + whole + ". Choose a step that does.");
            }
            return note(parser, new TimePart(part.unit(), part.digits(), part.read(), (int) step, part.out()));
        });
    }

    private static void add(Library library, String name, ChronoUnit unit, int digits, ToLongFunction<Evaluator> read) {
        library.addSpecial(
                name + "()", (parser, arguments) -> note(parser, new TimePart(unit, digits, read, 1, new Value())));
    }

    private static ExpressionNode note(Parser parser, TimePart part) {
        parser.needsRecord = true;
        parser.slot = new TimeSlot(part.unit(), part.step()).shorter(parser.slot);
        return part;
    }
}
