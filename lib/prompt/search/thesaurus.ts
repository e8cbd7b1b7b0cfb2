// The words that people use, and the words that tools tend to use for the same thing.
//
// A line is a list of words or phrases that stand for each other. After `>` come further words that they
// suggest, without the reverse being true.

const ACTIONS = `
get, retrieve, fetch, read > list
show, view, see, display, look at, check, inspect, examine, tell, give, print, pull up, load, grab > get, retrieve, read, list
list, enumerate > get, retrieve, search
all, every, everything, everyone, browse, overview, how many, count > list
search, find, look up, lookup, look for, locate, query, discover > list
grep, filter, matching, mention, containing, named, called, titled, by name, whether > search, query, find
create, add, new > write
make, start, begin, set up, generate, compose, register, initialize, spin up, write, write up, write down, jot down, save, store, record > create, add
open, submit, report, post, publish, propose, raise, send > create, add
propose, contribute, suggest > pull request
share > create, public
insert, append, put, leave, extend, add > create
update, edit, modify, change, patch, alter > set, write
set, adjust, amend, revise, fix, correct, tweak, replace, overwrite, rewrite, reword, configure > update, edit, write
rename, retitle > update, title, name, move
delete, remove, erase, destroy, get rid of, discard, trash, purge, wipe, throw away
drop, clear, take off, take out, detach, unlink, forget > delete, remove
archive > delete, trash, update
close, shut, quit, exit, shut down, abandon > state
reopen > state, open, unresolve
cancel, stop, abort, kill, terminate, halt
run, execute, trigger, launch, invoke, kick off > evaluate
start, deploy > run, trigger
rerun, retry, restart > run, trigger
evaluate, eval, compute, calculate
move, relocate, transfer
under, elsewhere, somewhere else, reparent > move, parent
copy, duplicate, clone > fork
reorder, rearrange, sort, order, prioritize, rank > priority, position, reprioritize
merge, combine, land, squash, integrate
sync, synchronize, refresh, up to date, catch up, rebase > update, latest
behind, outdated, out of date, stale > update, latest
upload, attach > push
download, export > get
send, deliver, notify, tell > message
reply, respond, answer > comment
approve, sign off, reject, look over, go over, proofread, lgtm, request changes > review
accept, confirm, dismiss, decline > handle
ask, request
assign, delegate, hand over, hand off, hand to, give to, responsible > assignee
unassign, reassign, take over > assignee
resolve, settle, addressed
done, complete, finish > close, resolve, state, submit
subscribe, watch, follow, unsubscribe, unwatch, unfollow, mute, ignore, silence > subscription
stop getting, stop receiving, opt out, opt in, keep me posted > subscription
star, favorite, favourite, bookmark
wait, pause, sleep, delay, until
choose, pick, select
navigate, go to, visit, browse to, head to > url
open, load, reload, pull up, bring up > navigate
click, tap, double click, right click > press
press, hit, push > click
tick, toggle, check off, uncheck > checked, click, update
enter, input, fill, key in, populate > type text, fill, form
hover, mouse over, mouseover, tooltip
resize, size, dimensions, width, height, bigger, smaller, larger, shrink, enlarge, maximize, viewport
emulate, simulate, pretend, mimic
remember, memorize > memory, store, save, add
recall > memory, search, read
schedule, book, reserve > create, event
buy, purchase, order
refund, reimburse, money back
translate, convert, transform
`

const THINGS = `
user, person, people, member, account
who, someone, somebody, everyone, colleague, teammate, coworker, developer, contributor, staff, employee > user, member, collaborator, author
me, myself, self, whoami, who am i, logged in, signed in, authenticated, my profile, my account, current user
username, login, profile, identity > user, me, self
organization, organisation, org, company
team, group, squad
permission, access, role, rights > collaborator
customer, client, buyer
issue, ticket, bug
task, todo, problem, defect, feature request, bug report > issue
sub, child, children, nested
subtask, subissue, epic, break down, break into, break up, split > sub issue
comment, remark
note > comment
feedback > comment, review
discussion, forum, conversation, thread
message, chat, dm > comment
email, mail, inbox > message, notification
notification, notify, inbox, unread
alert, warning > notification, finding, console
devtools, dev tools, developer tools, debug > browser console, console, network
reaction, emoji, thumbs up, upvote, heart
label, tag
category, kind, type
title, name, heading, headline, subject
body, description, content, text
inside, contain, say > content
details, info, information, metadata > get, retrieve
status, state > property
unresolved, outstanding, pending, remaining > open
latest, newest, most recent, last
recent, history, lately, today, yesterday, week, month > list, since
git log, git history > list commit
previous, back, undo, return to, go back
multiple, several, many, bulk, batch
duplicate, dupe, similar, same, already, reported before
draft, wip, work in progress, ready
dependency, depends, blocker, blocked, prerequisite, hold up, waiting on
project, board, kanban
roadmap, backlog, card > project, item
event, meeting, appointment > calendar
document, doc, note, article, wiki > page
paragraph, section, bullet, heading, checklist, to do, todo > block, content
template, blueprint, preset
database, db, table, data source, spreadsheet, dataset, collection
row, record, entry, item > query, page
add row, new row, insert row, add record, new record, add entry, new entry > create page, insert
column, field, property, attribute > schema
directory, folder, dir > path, tree
tree, structure, hierarchy, layout, outline
readme, license, changelog, config, attachment > file
image, picture, photo, screenshot, capture
repository, repo, codebase
project, framework, library, open source > repository
popular, trending > search, stars
pull request, pr, merge request, mr
commit, revision, changeset
history, changed, changes > commit
diff, changes
blame, who wrote, who changed, who last, who touched, who modified, who edited
release, version
source code, codebase > code
function, class, symbol, variable, method > code
snippet, gist, paste
workflow, pipeline, ci, build, job > actions
log, output > console
error, failure, fail, broken, crash, exception > log, console
stack trace, traceback, stdout, stderr > log, console
vulnerability, vulnerable, cve, exploit, insecure, security > advisory, alert
package, library, dependency > dependabot
static analysis, lint, sast, codeql > code scanning, code quality
secret, credential, password, token, api key, leak
ai, bot, assistant, agent > copilot
website, site, web page, webpage, web > browser, url, page
chrome, chromium, firefox, safari, webkit > browser
url, link, address
button, link, checkbox, icon, menu > element, click, snapshot
box, textbox, text field, input, search bar > editable, element, form
dropdown, combobox, picker > option, select
dialog, popup, pop up, modal, prompt, alert box, confirmation
keyboard, key, shortcut, hotkey, keystroke, escape
window, screen > browser, viewport
mobile, phone, tablet, desktop, responsive > resize, viewport, device
theme, dark mode, light mode > color scheme
css, stylesheet, style
javascript, js, script
scroll > javascript, key, mouse
network, http, traffic, xhr, ajax, api call > request
dom, html, accessibility, scrape, extract, visible, on screen, current page, web page > snapshot, element
owner, assignee, in charge
sprint, iteration, milestone, deadline, due
price, cost, fee
invoice, bill
payment, charge, transaction
product, item, sku
stock, inventory
weather, forecast, temperature
location, place, address
contact, lead, prospect > customer
channel, room > conversation
availability, free time, busy, agenda > calendar
reminder, remind, alarm > schedule
shipment, delivery, parcel, shipping
discount, coupon, promotion, voucher
metric, statistics, stats, analytics
incident, outage, downtime > alert
setting, preference, configuration, config
sql > query, database
`

export const THESAURUS = ACTIONS + THINGS
