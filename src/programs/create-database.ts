// Run as a process of its own, because creating a database takes about 800 MB that would otherwise stay resident.
import { createDatabase } from '../store/embedded/create.ts';

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('name the folder to create');
process.umask(0o077);
await createDatabase(folder);
