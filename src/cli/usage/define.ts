import type { Command } from "commander";

/** Each command's file exports `main`, and is loaded only when that command is given. */
type Load = () => Promise<{ main(flags: never, ...words: never[]): unknown }>;
export type Add = (usage: string, summary: string, load: Load, ...examples: string[]) => Command;

/** Commands by name. Each adds itself to the program when it is called. */
export type Group = Record<string, (add: Add, program: Command) => unknown>;

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** A command with no summary is hidden. */
export function adderOf(parent: Command): Add {
  return (usage, summary, load, ...examples) => {
    const command = parent.command(usage, { hidden: summary === "" }).summary(summary);
    const start = parent.parent ? `sereno ${parent.name()}` : "sereno";
    const shown = examples.map((example) => `  ${start} ${command.name()} ${example}`).join("\n");
    command.description(`${summary[0]?.toUpperCase()}${summary.slice(1)}.${shown && `\n\nExamples:\n${shown}`}`);
    return command.action(
      async () =>
        void (await (await load()).main(command.optsWithGlobals() as never, ...(command.processedArgs as never[]))),
    );
  };
}
