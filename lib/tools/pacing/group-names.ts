// A group that a user names has its limits held across hosts. One that a source makes up for its tools does not, as
// its name means nothing on another host, or something else.
import { newId } from '../../base/ids.js'

const LOCAL_MARK = 'local:'

/** A new group, for `group` or `serial`, whose limits hold in this process only. */
export const newLocalGroup = (): string => LOCAL_MARK + newId()

export const isSharedGroup = (group: unknown): group is string =>
  typeof group === 'string' && !group.startsWith(LOCAL_MARK)
